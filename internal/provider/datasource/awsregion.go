package datasource

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// partition is a group of AWS regions with its own ARNs and domain.
type partition struct{ id, dnsSuffix string }

// partitionOf goes by the region's name without its last two words, as in us-gov for us-gov-west-1.
func partitionOf(region string) (partition, bool) {
	words := strings.Split(region, "-")
	if len(words) < 3 {
		return partition{}, false
	}
	switch area := strings.Join(words[:len(words)-2], "-"); area {
	case "cn":
		return partition{"aws-cn", "amazonaws.com.cn"}, true
	case "us-gov":
		return partition{"aws-us-gov", "amazonaws.com"}, true
	case "us-iso":
		return partition{"aws-iso", "c2s.ic.gov"}, true
	case "us-isob":
		return partition{"aws-iso-b", "sc2s.sgov.gov"}, true
	case "eu-isoe":
		return partition{"aws-iso-e", "cloud.adc-e.uk"}, true
	case "us-isof":
		return partition{"aws-iso-f", "csp.hci.ic.gov"}, true
	case "eusc-de":
		return partition{"aws-eusc", "amazonaws.eu"}, true
	default:
		return partition{"aws", "amazonaws.com"}, len(area) == 2
	}
}

// region returns the first of the named arguments that the block sets, or else the provider's region.
func (r *reader) region(arguments ...string) (string, bool) {
	for _, name := range arguments {
		if value := r.argument(r.Config, name); !value.IsNull() {
			region, known := r.known(value)
			if !known || region != "" {
				return region, known
			}
		}
	}
	region, known := r.known(r.Region)
	return region, known && region != ""
}

// partition returns the partition of that region.
func (r *reader) partition(arguments ...string) (partition, bool) {
	region, _ := r.region(arguments...)
	return partitionOf(region)
}

func stringAttributes(texts map[string]string) attributes {
	values := make(attributes, len(texts))
	for name, text := range texts {
		values[name] = cty.StringVal(text)
	}
	return values
}

func awsRegion(r *reader) attributes {
	region, known := r.region("region", "name")
	if !known || !r.argument(r.Config, "endpoint").IsNull() {
		return nil
	}
	return stringAttributes(map[string]string{"id": region, "name": region, "region": region})
}

func awsPartition(r *reader) attributes {
	p, known := r.partition()
	if !known {
		return nil
	}
	labels := strings.Split(p.dnsSuffix, ".")
	slices.Reverse(labels)
	return stringAttributes(map[string]string{
		"id": p.id, "partition": p.id, "dns_suffix": p.dnsSuffix, "reverse_dns_prefix": strings.Join(labels, "."),
	})
}

// awsServicePrincipal gives nothing outside the commercial and GovCloud partitions, where the suffix depends on the service.
func awsServicePrincipal(r *reader) attributes {
	region, _ := r.region("region")
	p, known := partitionOf(region)
	if !known || p.dnsSuffix != "amazonaws.com" {
		return nil
	}
	service := r.field(r.Config, "service_name")
	return attributes{
		"id": r.value(service + "." + region + "." + p.dnsSuffix), "name": r.value(service + "." + p.dnsSuffix),
		"region": cty.StringVal(region), "suffix": cty.StringVal(p.dnsSuffix),
	}
}

func awsBillingAccount(r *reader) attributes {
	const account = "386209384616"
	p, known := r.partition()
	if !known {
		return nil
	}
	return stringAttributes(map[string]string{"id": account, "arn": "arn:" + p.id + ":iam::" + account + ":root"})
}

func awsCloudFrontLogUser(r *reader) attributes {
	switch p, known := r.partition("region"); {
	case !known:
		return nil
	case p.id == "aws-cn":
		return attributes{"id": cty.StringVal("a52cb28745c0c06e84ec548334e44bfa7fc2a85c54af20cd59e4969344b7af56")}
	}
	return attributes{"id": cty.StringVal("c4c1ede66af53448b93c283ce9448c4ba468c9432aa01d700d3878632f77d2d0")}
}

func awsARN(r *reader) attributes {
	arn, _ := r.known(r.argument(r.Config, "arn"))
	parts := strings.SplitN(arn, ":", 6)
	if len(parts) < 6 || parts[0] != "arn" {
		return nil
	}
	return stringAttributes(map[string]string{
		"id": arn, "partition": parts[1], "service": parts[2], "region": parts[3], "account": parts[4], "resource": parts[5],
	})
}

func awsDefaultTags(r *reader) attributes {
	if tags, ok := stringMap(r.DefaultTags); ok {
		return attributes{"tags": tags}
	}
	return nil
}
